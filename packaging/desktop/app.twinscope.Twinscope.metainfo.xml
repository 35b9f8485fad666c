<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.twinscope.Twinscope</id>
  <name>Twinscope</name>
  <summary>Inspect and compare neural-network graphs</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>Apache-2.0</project_license>
  <description>
    <p>
      Twinscope opens PyTorch, TensorFlow, Keras, TFLite, ONNX and MXNet models and checkpoints, with none of those frameworks
      installed. It says why a name differs between two graphs, and where an unknown dimension comes from.
    </p>
    <ul>
      <li>Draws a model in layers, with its scopes and the shape of every tensor</li>
      <li>Shows the values of the weights, and the cost of each layer</li>
      <li>Lines two graphs up by structure, side by side</li>
      <li>Finds repeated names, and variables that a checkpoint will not restore</li>
      <li>Writes repaired copies, and exports figures and web pages that work offline</li>
    </ul>
  </description>
  <launchable type="desktop-id">twinscope.desktop</launchable>
  <provides>
    <binary>twinscope</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="1.0.0" date="2026-12-25"/>
  </releases>
</component>
