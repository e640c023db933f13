version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - forbidigo
    - gochecknoinits
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(fmt\.Print.*|os\.Exit|os\.Std(in|out|err))$
          msg: only cli prints or exits, through the streams that main gives it
        - pattern: ^os\.(Getenv|LookupEnv|Environ)$
          msg: the environment is passed in from main
    depguard: # cli -> doctor, verify -> audit -> launch -> discover -> internal
      rules:
        internal:
          files: ["${base-path}/internal/**", "!$test"]
          deny: [{pkg: shellgate/discover}, {pkg: shellgate/launch}, {pkg: shellgate/audit}, {pkg: shellgate/doctor}, {pkg: shellgate/verify}, {pkg: shellgate/cli}]
        discover:
          files: ["${base-path}/discover/**", "!$test"]
          deny: [{pkg: shellgate/launch}, {pkg: shellgate/audit}, {pkg: shellgate/doctor}, {pkg: shellgate/verify}, {pkg: shellgate/cli}, {pkg: os/exec}]
        launch:
          files: ["${base-path}/launch/**", "!$test"]
          deny: [{pkg: shellgate/audit}, {pkg: shellgate/doctor}, {pkg: shellgate/verify}, {pkg: shellgate/cli}]
        audit:
          files: ["${base-path}/audit/**", "!$test"]
          deny: [{pkg: shellgate/doctor}, {pkg: shellgate/verify}, {pkg: shellgate/cli}, {pkg: os/exec}]
        checks:
          files: ["${base-path}/doctor/**", "${base-path}/verify/**", "!$test"]
          deny: [{pkg: shellgate/cli}]
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: (_test\.go|^main\.go|^internal/testprog/.*|^launch/launchtest/.*|^bench/.*)$
        linters: [forbidigo]

formatters:
  enable: [gci, gofmt, goimports]
  settings:
    gci:
      sections: [standard, default, localmodule]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
