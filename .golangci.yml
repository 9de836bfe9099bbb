version: "2"
run:
  allow-serial-runners: true
linters:
  default: standard
  enable:
    - errorlint
    - exhaustive
    - misspell
    - unconvert
    - usestdlibvars
  settings:
    exhaustive:
      default-signifies-exhaustive: true
  exclusions:
    # Closing what was only read, and printing to a terminal, have no error worth handling.
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
