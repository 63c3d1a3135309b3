# Builds the packages for each system, tries them on that system, and publishes them for a tag.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Compare the tag and the repository with Cargo.toml
        if: github.ref_type == 'tag'
        run: |
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep -Fx "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" Cargo.toml
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespaces that the tests of isolation need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup default 1.95 && rustup component add clippy rustfmt
      - run: .ci/run

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-gnu, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - if: contains(matrix.target, 'windows')
        run: sudo apt-get update && sudo apt-get install --yes gcc-mingw-w64-x86-64
      - run: rustup default 1.95 && rustup target add "$TARGET"
      - run: cargo xtask dist --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist

  try:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-gnu, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: actions/setup-python@v5
        with: { python-version: "3.11" }
      - uses: actions/download-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist
      - run: python -m pip install pytest && npm ci --ignore-scripts --prefix packages
      - run: node --test packages/trial/*.test.mjs

  publish:
    if: github.ref_type == 'tag'
    needs: [test, try]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      packages: write
      # npm and PyPI trust this workflow, so there is no token to keep.
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24 }
      - uses: actions/download-artifact@v4
        with: { path: built }
      - name: Publish to npm, with the launcher last
        run: |
          for tarball in built/*/npm/toolvouch-[a-z]*.tgz built/x86_64-unknown-linux-gnu/npm/toolvouch-[0-9]*.tgz; do
            npm publish --access public "./$tarball"
          done
      - run: mkdir wheels && cp built/*/*.whl wheels
      - uses: pypa/gh-action-pypi-publish@release/v1
        with: { packages-dir: wheels }
      - name: Publish the archives and the image
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release create "$GITHUB_REF_NAME" built/*/*.tar.gz built/*/*.zip built/*/*.sha256 --notes-file CHANGELOG.md
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --tag "$image" .
          docker run --rm --volume "$PWD/examples/weather:/suite:ro" "$image" check /suite --only weather
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push "$image"
