# Only the window runs in the sandbox. Oriel's host, and with it every shell, runs outside, where
# it sees the system's programs and processes. oriel-flatpak.sh arranges that.
id: "@APP_ID@"
runtime: org.freedesktop.Platform
runtime-version: "25.08"
sdk: org.freedesktop.Sdk
command: oriel
rename-desktop-file: oriel.desktop
rename-icon: oriel
finish-args:
  - --socket=wayland
  - --socket=fallback-x11
  - --share=ipc
  - --device=dri
  # The settings, the host's socket, and the directories that panes start in.
  - --filesystem=host
  # flatpak-spawn --host
  - --talk-name=org.freedesktop.Flatpak
  # Desktop notifications. The settings portal needs no permission.
  - --talk-name=org.freedesktop.Notifications
modules:
  - name: oriel
    buildsystem: simple
    build-commands:
      - cp -r share /app/
      - install -D bin/oriel /app/libexec/oriel
      - install -D oriel-flatpak.sh /app/bin/oriel
    sources:
      - type: archive
        only-arches: [x86_64]
        url: "@DOWNLOADS@/oriel-@VERSION@-x86_64-unknown-linux-gnu.tar.gz"
        sha256: "@LINUX_X86_64_SHA256@"
      - type: archive
        only-arches: [aarch64]
        url: "@DOWNLOADS@/oriel-@VERSION@-aarch64-unknown-linux-gnu.tar.gz"
        sha256: "@LINUX_AARCH64_SHA256@"
      - type: file
        path: oriel-flatpak.sh
