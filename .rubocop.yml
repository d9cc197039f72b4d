# scripts/lint runs the Lint department only.
AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Include:
    - "**/*.rb"
    - "**/Vagrantfile"
    - "**/Vagrantfile.*"
  Exclude:
    - "build/**/*"

# Tests hold the text of Vagrantfiles, interpolations and all, in single quotes.
Lint/InterpolationCheck:
  Exclude:
    - "tests/**/*"
