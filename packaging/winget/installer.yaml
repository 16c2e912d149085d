# yaml-language-server: $schema=https://aka.ms/winget-manifest.installer.1.10.0.schema.json
PackageIdentifier: "@OWNER@.Oriel"
PackageVersion: "@VERSION@"
# The first version with ConPTY.
MinimumOSVersion: 10.0.17763.0
InstallerType: zip
NestedInstallerType: portable
NestedInstallerFiles:
  - RelativeFilePath: 'oriel-@VERSION@-x86_64-pc-windows-msvc\bin\oriel.exe'
    PortableCommandAlias: oriel
Installers:
  - Architecture: x64
    InstallerUrl: "@DOWNLOADS@/oriel-@VERSION@-x86_64-pc-windows-msvc.zip"
    InstallerSha256: "@WINDOWS_SHA256@"
ManifestType: installer
ManifestVersion: 1.10.0
