# A tag such as v0.1.0 drafts a release with the lean tarball, and a full one for each platform. A manual run only builds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  WASM_TOOLS: clang-19 lld-19 wasi-libc libc++-19-dev-wasm32 libc++abi-19-dev-wasm32 libclang-rt-19-dev-wasm32

jobs:
  cpu:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # A build needs the glibc that it was made on, so Linux builds on Debian 12.
          - { platform: linux-x64, runner: ubuntu-24.04, container: "node:22-bookworm" }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, container: "node:22-bookworm" }
          - { platform: darwin-arm64, runner: macos-15, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      MACOSX_DEPLOYMENT_TARGET: "14.0" # that of LibTorch
    steps:
      - uses: actions/checkout@v5
      - if: runner.os == 'Linux'
        run: apt-get update && apt-get install --yes cmake python3-pip $WASM_TOOLS
      - if: runner.os == 'macOS'
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Pack, install and check
        # Without CI, a warning from another compiler is no error.
        run: env -u CI npm run test:install
      - run: for file in build/*.tgz; do mv "$file" "$(basename "$file" .tgz)-${{ matrix.platform }}.tgz"; done
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: "*.tgz"
          compression-level: 0
          if-no-files-found: error

  lean:
    runs-on: ubuntu-24.04
    container: node:22-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install --yes cmake g++-aarch64-linux-gnu $WASM_TOOLS
      - run: npm run pack:lean
      - uses: actions/upload-artifact@v5
        with:
          name: lean
          path: "*.tgz"
          compression-level: 0
          if-no-files-found: error

  lean-check:
    name: lean, on ${{ matrix.container || matrix.runner }}
    needs: lean
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, container: "", engine: avx }
          - { runner: ubuntu-24.04-arm, container: "", engine: neon }
          - { runner: ubuntu-24.04, container: "node:22-alpine", engine: wasm }
          - { runner: macos-15, container: "", engine: wasm }
          - { runner: windows-2025, container: "", engine: wasm }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 10
    steps:
      - if: matrix.container == ''
        uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          name: lean
      - name: Install, and tag a file
        shell: sh
        run: |
          npm install --prefix . --ignore-scripts ./*.tgz
          npx polyseme doctor | grep "Engine *${{ matrix.engine }}"
          echo "The bank refused to lend us the money." > news.txt
          npx polyseme tag news.txt --output news.jsonl
          grep "bank%1:14:00::" news.jsonl

  cuda:
    name: linux-x64, PyTorch ${{ matrix.torch }} with CUDA
    strategy:
      fail-fast: false
      matrix:
        torch: ["2.11.0", "2.13.0"]
    runs-on: ubuntu-24.04
    container: node:22-bookworm
    timeout-minutes: 45
    env:
      LIBTORCH: /opt/pytorch/torch
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install --yes cmake python3-pip $WASM_TOOLS
      - run: python3 -m pip install --no-cache-dir --target /opt/pytorch torch==${{ matrix.torch }}
      - run: env -u CI npm run pack:cuda
      - name: Check that it loads; the runner has no GPU
        run: |
          npm install --prefix /tmp/check --ignore-scripts ./*.tgz
          /tmp/check/node_modules/.bin/polyseme doctor
      - uses: actions/upload-artifact@v5
        with:
          name: torch-${{ matrix.torch }}
          path: "*.tgz"
          compression-level: 0
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [cpu, lean-check, cuda]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tgz --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
