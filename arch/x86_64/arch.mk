TRIPLE := x86_64-linux-gnu
DEBIAN_ARCH := amd64
