name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  GOFLAGS: -trimpath

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest Ubuntu that is served, since the desktop needs its builder's glibc or a newer one.
          - {runner: ubuntu-22.04, targets: dist-linux dist-windows dist-core-linux-amd64}
          - {runner: ubuntu-22.04-arm, targets: dist-linux dist-core-linux-arm64}
          - {runner: macos-15, targets: dist-macos dist-core-darwin-arm64}
          - {runner: macos-15-intel, targets: dist-macos dist-core-darwin-amd64}
    runs-on: ${{ matrix.runner }}
    env:
      MACOSX_DEPLOYMENT_TARGET: "12.0"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends rpm zip
      - if: contains(matrix.targets, 'dist-windows')
        run: sudo apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64-win32 nsis
      - if: runner.os == 'macOS'
        run: brew install tmux && go test ./app/host/...
      - run: make ${{ matrix.targets }} VERSION="${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- * ../SHA256SUMS
