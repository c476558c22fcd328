version: 2
project_name: effc

before:
  hooks:
    - mkdir -p completions
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/effc completion $shell > completions/effc.$shell || exit; done'

builds:
  - &build
    id: linux-amd64
    main: ./cmd/effc
    targets: [linux_amd64_v1]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.released=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - <<: *build
    id: others
    targets: [linux_arm64_v8.0, darwin_amd64_v1, darwin_arm64_v8.0, windows_amd64_v1]
    skip: '{{ isEnvSet "EFFC_RELEASE_ONE" }}'

archives:
  - files: [LICENSE, README.md, CHANGELOG.md, docs, samples, editors, completions]
    format_overrides:
      - goos: windows
        formats: [zip]

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: Effc maintainers <maintainers@users.noreply.effc.example>
    homepage: https://github.com/effc/effc
    description: |-
      Runs untrusted Kotlin scripts with only the effects that a contract allows
      Compiling a script needs Go 1.26 or later. A built artifact runs without it.
    license: Apache-2.0
    section: devel
    suggests: ["golang-go (>= 2:1.26~)"]
    contents:
      - {src: completions/effc.bash, dst: /usr/share/bash-completion/completions/effc}
      - {src: completions/effc.zsh, dst: /usr/share/zsh/vendor-completions/_effc}
      - {src: completions/effc.fish, dst: /usr/share/fish/vendor_completions.d/effc.fish}
      - {src: LICENSE, dst: /usr/share/doc/effc/copyright}
      - {src: "*.md", dst: /usr/share/doc/effc/}
      - {src: docs, dst: /usr/share/doc/effc/docs, type: tree}
      - {src: samples, dst: /usr/share/doc/effc/samples, type: tree}
      - {src: editors, dst: /usr/share/doc/effc/editors, type: tree}

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written for users, so none is made from commits.
changelog:
  disable: true
