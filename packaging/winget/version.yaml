# yaml-language-server: $schema=https://aka.ms/winget-manifest.version.1.10.0.schema.json
PackageIdentifier: "@OWNER@.Oriel"
PackageVersion: "@VERSION@"
DefaultLocale: en-US
ManifestType: version
ManifestVersion: 1.10.0
