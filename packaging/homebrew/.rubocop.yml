# Homebrew quotes strings this way.
AllCops:
  NewCops: enable
  SuggestExtensions: false
Style/StringLiterals:
  EnforcedStyle: double_quotes
# It writes paths as bin/"oriel".
Layout/SpaceAroundOperators:
  Enabled: false
