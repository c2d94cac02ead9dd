# Pushing the tag vX.Y.Z, where X.Y.Z is the version in CMakeLists.txt, publishes a release.
name: release

on:
  push:
    tags: ['v[0-9]+.[0-9]+.[0-9]+']

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - name: Install what the checkout and the tests need
        run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git python3
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the tag
        run: grep -F "project(assay VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt
      - name: Make the packages
        run: scripts/package packages
      - name: Test them
        run: python3 -B tests/install/install_test.py Packages
        env:
          ASSAY_TEST_PACKAGES: packages
      - uses: actions/upload-artifact@v6
        with:
          name: packages-${{ runner.arch }}
          path: packages

  wheel:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        python: ['3.10', '3.11', '3.12'] # The last serves every later version.
    runs-on: ${{ matrix.runner }}
    container: python:${{ matrix.python }}-bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/wheel wheels
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.python }}-${{ runner.arch }}
          path: wheels

  try-wheel:
    needs: wheel
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        python: ['3.10', '3.11', '3.12', '3.13']
    runs-on: ${{ matrix.runner }}
    container: python:${{ matrix.python }}-slim-bookworm
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: wheel-*
          merge-multiple: true
      - name: Evaluate, with no checkout
        run: |
          pip install numpy
          pip install --no-index --find-links . assay-eval
          assay eval -c regex -c knn:lexical
          python -c 'import assay; assert assay.score([0, 1], [0, 0]).accuracy.value == 0.5'

  try:
    needs: build
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, image: 'debian:12', file: deb}
          - {runner: ubuntu-24.04, image: 'ubuntu:22.04', file: tarball}
          - {runner: ubuntu-24.04, image: 'ubuntu:24.04', file: tarball}
          - {runner: ubuntu-24.04-arm, image: 'debian:12', file: deb}
          - {runner: ubuntu-24.04-arm, image: 'ubuntu:24.04', file: tarball}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.image }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: packages-${{ runner.arch }}
      - name: Install the Debian package
        if: matrix.file == 'deb'
        run: apt-get update && apt-get install --yes ./assay_*.deb
      - name: Unpack the tarball
        if: matrix.file == 'tarball'
        run: |
          apt-get update && apt-get install --yes --no-install-recommends libarchive13 libcurl4
          tar --extract --file assay-*.tar.gz --directory /usr/local --strip-components 1
      - name: Evaluate, with no checkout
        run: assay eval -c regex -c knn:lexical --html && test -s report.html

  publish:
    needs: [try, try-wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: built
      - name: Gather the files, with one list of checksums
        run: |
          mkdir release
          cp built/*/*.deb built/*/*.tar.gz built/packages-X64/SOURCES release
          cp built/*/*.whl release
          sort --unique --key 2 built/*/SHA256SUMS >release/SHA256SUMS
          cd release
          sha256sum -- *.whl >>SHA256SUMS
          sha256sum --check --strict SHA256SUMS
      - name: Publish
        run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
