name: Installers

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci --ignore-scripts
      # A deb must name a home page and a maintainer, which are the repository's. Nothing is signed.
      - run: >-
          npm run installers --
          "-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          "-c.deb.maintainer=${MAINTAINER:-$GITHUB_REPOSITORY_OWNER}"
          -c.mac.identity=- -c.mac.hardenedRuntime=false
        env:
          MAINTAINER: ${{ vars.MAINTAINER }}
      - uses: actions/upload-artifact@v4
        with:
          name: awp-studio-${{ runner.os }}
          if-no-files-found: error
          path: |
            release/*.AppImage
            release/*.deb
            release/*.dmg
            release/*.exe
