PS1='$ '
HOSTNAME=localhost
unset HISTFILE
