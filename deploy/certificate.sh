#!/bin/sh
# Write NAME.crt and NAME.key here, signed by the private CA in ca.crt and ca.key, which the
# first run makes. Give a broker's certificate each name that clients reach it by:
#
#   certificate.sh broker DNS:broker.example.org,DNS:localhost
#   certificate.sh east
set -eu
name=${1:?usage: certificate.sh NAME [DNS:HOST,IP:ADDRESS,...]}
if [ "$name" = ca ] || [ -e "$name.key" ]; then
    echo "certificate.sh: $name.key is in use; choose another name, or remove it first" >&2
    exit 1
fi

issue() {
    file=$1 common_name=$2
    shift 2
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
        -subj "/CN=$common_name" -keyout "$file.key" -out "$file.crt" "$@"
}

[ -e ca.crt ] || issue ca "foglasso CA" -days 7300 -addext keyUsage=critical,keyCertSign,cRLSign

if [ $# -gt 1 ]; then
    set -- -addext extendedKeyUsage=serverAuth -addext "subjectAltName=$2"
else
    set -- -addext extendedKeyUsage=clientAuth
fi
issue "$name" "$name" -days 1825 -CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE "$@"
