appId: dev.awpstudio.app
productName: AWP Studio
directories:
  output: release
# Every dependency is already bundled into dist.
files:
  - dist/{node,preload,renderer}/**
  - '!node_modules/**'
npmRebuild: false
linux:
  target: dir
  category: Development
