# `make dist` builds for the machine it runs on: SQLite needs cgo, so each platform builds its own.
# It passes VERSION and COMMIT, which GoReleaser cannot work out in a repository that has no remote.
version: 2
project_name: graph-sync

before:
  hooks:
    - scripts/generate-extras.sh bin/extras

builds:
  - &build
    id: linux_amd64
    targets: [linux_amd64]
    skip: '{{ ne .Env.PLATFORM "linux_amd64" }}'
    main: ./cmd/graph-sync
    env: [CGO_ENABLED=1]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.commit={{ .Env.COMMIT }} -X main.version={{ .Version }}"]
  - {<<: *build, id: linux_arm64, targets: [linux_arm64], skip: '{{ ne .Env.PLATFORM "linux_arm64" }}'}
  - {<<: *build, id: darwin_amd64, targets: [darwin_amd64], skip: '{{ ne .Env.PLATFORM "darwin_amd64" }}'}
  - {<<: *build, id: darwin_arm64, targets: [darwin_arm64], skip: '{{ ne .Env.PLATFORM "darwin_arm64" }}'}

snapshot:
  version_template: "{{ .Env.VERSION }}"

archives:
  - wrap_in_directory: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      - {src: bin/extras/*, dst: share, strip_parent: true}
      - {src: "packaging/*.{service,timer}", dst: systemd, strip_parent: true}
      - {src: packaging/graph-sync.rules.yml, dst: share, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The graph-sync authors
    description: Keep a Neo4j knowledge graph in step with a collection of documents
    license: MIT
    section: database
    dependencies: [libc6]
    # Java and Maven serve the local Neo4j, which those with a server of their own do without.
    # The versions are named because default-jre-headless is Java 11 on Ubuntu 22.04.
    recommends: [ca-certificates, openjdk-21-jre-headless | openjdk-17-jre-headless | java17-runtime-headless, maven]
    suggests: [tesseract-ocr, git, git-lfs, rclone]
    contents:
      - {src: bin/extras/graph-sync.bash, dst: /usr/share/bash-completion/completions/graph-sync}
      - {src: bin/extras/graph-sync.zsh, dst: /usr/share/zsh/vendor-completions/_graph-sync}
      - {src: bin/extras/graph-sync.fish, dst: /usr/share/fish/vendor_completions.d/graph-sync.fish}
      - {src: bin/extras/graph-sync.1.gz, dst: /usr/share/man/man1/graph-sync.1.gz}
      - {src: packaging/graph-sync.service, dst: /usr/lib/systemd/user/graph-sync.service}
      - {src: packaging/graph-sync-serve.service, dst: /usr/lib/systemd/user/graph-sync-serve.service}
      - {src: packaging/graph-sync.timer, dst: /usr/lib/systemd/user/graph-sync.timer}
      - {src: packaging/graph-sync.rules.yml, dst: /usr/share/graph-sync/graph-sync.rules.yml}
      - {src: LICENSE, dst: /usr/share/doc/graph-sync/copyright}
      - {src: README.md, dst: /usr/share/doc/graph-sync/README.md}
      - {src: CHANGELOG.md, dst: /usr/share/doc/graph-sync/CHANGELOG.md}
      - {src: CONTRIBUTING.md, dst: /usr/share/doc/graph-sync/CONTRIBUTING.md}
      - {src: docs, dst: /usr/share/doc/graph-sync/docs, type: tree}

changelog:
  disable: true
release:
  disable: true
