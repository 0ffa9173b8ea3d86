# CMakeLists.txt describes the build. This only hands `node-gyp rebuild` on to it.
{
  "targets": [{
    "target_name": "build_with_cmake",
    "type": "none",
    "actions": [{
      "action_name": "setup",
      "inputs": [],
      "outputs": ["<(PRODUCT_DIR)/polyseme.node"],
      "action": ["node", "scripts/setup.mjs"]
    }]
  }]
}
