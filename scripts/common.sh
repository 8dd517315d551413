# Shared by the scripts in this directory. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=$(nproc)

# Runs a command whose heap uses transparent huge pages, which saves clang about 7% of its time.
use_huge_pages() {
    GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"
}

# Installs the missing packages of the given groups in scripts/packages.txt.
install_packages() {
    local group package required=() missing=() sudo=()
    while read -r group package; do
        if [[ " $* " == *" $group "* ]]; then required+=("$package"); fi
    done < scripts/packages.txt

    if ! command -v apt-get > /dev/null; then
        echo "There is no apt here. Carob needs your system's equivalents of: ${required[*]}" >&2
        return
    fi
    for package in "${required[@]}"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then return; fi

    echo "Installing ${missing[*]}"
    if ((EUID != 0)); then sudo=(sudo); fi
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
