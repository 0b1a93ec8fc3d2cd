version: 2
project_name: weft
builds:
  - main: ./cmd/weft
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    # Weft reaches Google Cloud Storage over HTTP and serves no debug pages, so gRPC's extras stay out.
    tags: [disable_grpc_modules, grpcnotrace]
    ldflags: ["-s -w -X github.com/weft-data/weft/internal/cli.Version=v{{ .Version }}"]
archives:
  - files: [LICENSE, README.md, CHANGELOG.md, docs/*.md, docs/*.json, examples]
    format_overrides:
      - {goos: windows, formats: [zip]}
changelog:
  disable: true
