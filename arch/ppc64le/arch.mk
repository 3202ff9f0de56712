TRIPLE := powerpc64le-linux-gnu
DEBIAN_ARCH := ppc64el
