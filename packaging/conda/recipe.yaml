# The conda package. docs/install.md says how to build and check it.
context:
  version: "1.0.0"

package:
  name: twinscope
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  script:
    # Each new compiler warns of something new, which is no reason for a package to fail.
    - cmake -S . -B build -G Ninja ${CMAKE_ARGS} --compile-no-warning-as-error
      -DBUILD_TESTING=OFF -DCMAKE_UNITY_BUILD=ON -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
      -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_CXX_SCAN_FOR_MODULES=OFF
    - cmake --build build --parallel ${CPU_COUNT}
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - gzip
    - ninja
    - pkg-config
  host:
    - cli11
    - flatbuffers
    - graphviz
    - hdf5
    - leveldb
    - libgl-devel
    - libprotobuf
    - libzip
    - qt6-main
    - snappy
  run:
    - font-inter
    - ${{ pin_compatible("leveldb", upper_bound="x.x") }} # The others ask for themselves.

tests:
  - script:
      - twinscope diff resources/examples/moments/train.pbtxt resources/examples/moments/infer.pbtxt | grep Squeeze_1
      - twinscope export resources/examples/decoder/model.pt2 -o model.svg
    files:
      source:
        - resources/examples/

about:
  summary: Inspect and compare neural-network graphs
  description: |
    Twinscope draws PyTorch, TensorFlow, Keras, TFLite, ONNX and MXNet models in layers, says where each unknown
    dimension comes from, and tells whether a converted model computes what the original does.
  license: Apache-2.0
  license_file: LICENSE
