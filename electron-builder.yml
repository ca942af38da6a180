extends: file:app/electron-dist.js
appId: dev.awpstudio.app
productName: AWP Studio
copyright: Licensed under Apache-2.0
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: release
  buildResources: assets
# Every dependency is already bundled into dist.
files:
  - dist/{node,preload,renderer}/**
  - '!node_modules/**'
npmRebuild: false
# Outside the archive, where a person can read them.
extraResources:
  - { from: LICENSE, to: licenses/awp-studio.txt }
  - { from: dist/node/LICENSES.md, to: licenses/engine.md }
  - { from: dist/renderer/LICENSES.md, to: licenses/window.md }
publish: null
# Without these, any program could run its own code under the app's name, and so unseal its tokens.
electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  enableEmbeddedAsarIntegrityValidation: true
  onlyLoadAppFromAsar: true
  enableCookieEncryption: true
  grantFileProtocolExtraPrivileges: false
  # Flipping a fuse breaks the signature without which an Apple silicon Mac runs nothing.
  resetAdHocDarwinSignature: true
# For macOS and Linux. On Windows it is assets/open-with.nsh that registers it.
protocols:
  - { name: AWP Studio link, schemes: [awp-studio], role: Viewer }

# Other tools open .mcap and .jsonl too, so on each system the studio joins "Open with" and takes no default.
linux:
  target: [AppImage, deb]
  icon: assets/icon.svg
  category: Development
  syncDesktopName: true
  # A type of our own for .jsonl would take those files from text editors, so the usual types are only named.
  mimeTypes: [application/jsonl, application/x-ndjson]
  fileAssociations:
    - { ext: mcap, description: MCAP recording, mimeType: application/x-mcap }
appImage:
  # The default turns Chromium's sandbox off.
  executableArgs: []
mac:
  target: dmg
  icon: assets/icon.png
  category: public.app-category.developer-tools
  fileAssociations:
    - { ext: mcap, name: MCAP recording, role: Viewer, rank: Alternate }
    - { ext: [jsonl, ndjson], name: JSON Lines log, role: Viewer, rank: Alternate }
  extendInfo:
    NSLocalNetworkUsageDescription: AWP Studio connects to the worlds that you name on your network.
win:
  target: nsis
  icon: assets/icon.svg
nsis:
  oneClick: false
  include: assets/open-with.nsh
