# shellcheck shell=bash
# What the scripts share. They source it from the top of the source tree.

# Debian's own interpreter, which sees Debian's python3-* packages.
export PYTHON=/usr/bin/python3
export PYTHONPATH=$PWD/scripts

mapfile -t BUILD_PACKAGES < <(sed -n 's/^ \([a-z0-9.+-]*\),$/\1/p' debian/control)
BUILD_PACKAGES+=(autoconf automake gcc make)
# shellcheck disable=SC2034 # for the scripts that source this
LINT_PACKAGES=(clang clang-format clang-tidy git mypy shellcheck)

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@"; exit 1; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# install_packages PACKAGE...
install_packages() {
    local package missing=()
    command -v dpkg-query >/dev/null || { say "not Debian; these must be installed: $*"; return; }
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing ${missing[*]}"
    as_root scripts/install-packages "${missing[@]}" >&2 || die "could not install them"
}

# configure FOLDER [OPTION...]: unless that was done before.
configure() {
    local folder=$1 log
    [[ ! -f $folder/Makefile ]] || return 0
    say "configuring in $folder"
    mkdir -p "$folder"
    log=$({ autoreconf --install && cd "$folder" && "$OLDPWD/configure" "${@:2}"; } 2>&1) ||
        die "$log"
}

# build FOLDER [TARGET...]
build() {
    say "building in $1"
    make -s -C "$1" -j"$(nproc)" "${@:2}" >/dev/null
}

# The tests link some sixty programs, and start spamlab thousands of times. It starts faster at a
# fixed address. A static libasan would be faster still, but hangs under libfaketime.
configure_for_tests() {
    install_packages "${BUILD_PACKAGES[@]}" lld
    configure build-test --enable-werror --enable-sanitizers CC=gcc CFLAGS='-Og -g1 -fno-pie' \
        LDFLAGS='-fuse-ld=lld -no-pie'
}
