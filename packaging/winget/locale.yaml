# yaml-language-server: $schema=https://aka.ms/winget-manifest.defaultLocale.1.10.0.schema.json
PackageIdentifier: "@OWNER@.Oriel"
PackageVersion: "@VERSION@"
PackageLocale: en-US
Publisher: "@OWNER@"
PackageName: Oriel
PackageUrl: "@HOMEPAGE@"
License: MIT OR Apache-2.0
ShortDescription: "@SUMMARY@"
Moniker: oriel
Tags: [terminal, mcp, agent]
ManifestType: defaultLocale
ManifestVersion: 1.10.0
