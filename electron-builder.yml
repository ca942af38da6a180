appId: dev.awpstudio.app
productName: AWP Studio
directories:
  output: release
# Every dependency is already bundled into dist.
files:
  - dist/{node,preload,renderer}/**
  - '!node_modules/**'
npmRebuild: false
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
linux:
  target: dir
  category: Development
