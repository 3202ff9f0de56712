TRIPLE := aarch64-linux-gnu
DEBIAN_ARCH := arm64
