#!/bin/sh
# Prints a sample of what the renderer draws with the bundled fonts alone.
styled() { printf '\033[%sm%s\033[m ' "$1" "$2"; }

styled 1 bold; styled 2 dim; styled 3 italic; styled '1;3' both; styled 7 inverse; styled 9 struck
printf '\n'
styled 4 single; styled 4:2 double; styled '4:3;58;5;1' curly; styled 4:4 dotted; styled 4:5 dashed
printf '\n'
for color in 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do printf '\033[48;5;%sm   ' "$color"; done
printf '\033[m\n'
printf '%s\n' '-> => != <= === </> naïve Привет ✓ ✗ ● ❯ ⏺ ✻' '╭──┬──╮ ╔══╦══╗ ▁▂▃▄▅▆▇█ ░▒▓ ⠋⠙⠹⠸⠼' '╰──┴──╯ ╚══╩══╝ ▖▗▘▝▚▞▙▟'
printf '\033[30;44m main \033[34;42m\356\202\260\033[30m ok \033[m\033[32m\356\202\260\033[m the end'
