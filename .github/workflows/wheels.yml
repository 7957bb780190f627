# Builds and tests the wheels, as pyproject.toml sets out, and publishes them on a tag.
name: Wheels

on:
  push:
    tags: ["v*"]
  pull_request:
    paths: [.github/workflows/wheels.yml, MANIFEST.in, pyproject.toml, setup.py]
  workflow_dispatch:

permissions: {}

concurrency:
  group: wheels-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  source:
    name: Source archive
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install build twine && python -m build --sdist && twine check --strict dist/*
      - name: Check that the tag names this version
        if: github.ref_type == 'tag'
        run: ls "dist/plsasim-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: dist-source
          path: dist/*.tar.gz
          if-no-files-found: error

  wheels:
    name: ${{ matrix.platform }}
    needs: source
    runs-on: ${{ matrix.os }}
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: manylinux_x86_64, os: ubuntu-24.04 }
          - { platform: manylinux_aarch64, os: ubuntu-24.04-arm }
          - { platform: musllinux_x86_64, os: ubuntu-24.04 }
          - { platform: musllinux_aarch64, os: ubuntu-24.04-arm }
          - { platform: macosx_x86_64, os: macos-15-intel }
          - { platform: macosx_arm64, os: macos-15 }
          - { platform: win_amd64, os: windows-2025 }
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist-source
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the OpenMP runtime
        if: runner.os == 'macOS'
        uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-root-path: ${{ runner.temp }}/micromamba
          environment-name: libomp
          create-args: --channel=conda-forge llvm-openmp=11.1.0
          init-shell: none
      - name: Build from the source archive, and test
        shell: bash
        run: pip install cibuildwheel==4.4.0 && cibuildwheel plsasim-*.tar.gz
        env:
          CIBW_BUILD: cp3??-${{ matrix.platform }}
          LIBOMP_PREFIX: ${{ runner.temp }}/micromamba/envs/libomp
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.platform }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  publish:
    name: Publish
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: wheels
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@v7
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
