version: 2
project_name: shellgate

builds:
  - env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w -funcalign=8]
    gcflags: # No inlining where no call's time is spent: it keeps the binary under 15 MB.
      - crypto/...=-l
      - math/big=-l
      - net/...=-l
      - vendor/...=-l
      - compress/...=-l
      - encoding/asn1=-l
      - encoding/gob=-l
      - encoding/xml=-l
      - go/...=-l
      - go.yaml.in/...=-l
      - shellgate/doctor=-l
      - shellgate/verify=-l
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [windows, linux, darwin]
    goarch: [amd64, arm64]

archives:
  - name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, README.zh-CN.md, CHANGELOG.md, docs/*.md]

checksum:
  name_template: checksums.txt

changelog:
  disable: true # CHANGELOG.md is written for users

scoops:
  - description: Runs commands for AI coding agents in the right shell, exactly and safely
    license: MIT
    skip_upload: true # written to dist/scoop, for a bucket or `scoop install FILE`
    url_template: '{{ envOrDefault "RELEASE_URL" "RELEASE_URL" }}/{{ .ArtifactName }}'
    repository: {name: shellgate}
