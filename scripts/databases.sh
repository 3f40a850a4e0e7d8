#!/usr/bin/env bash
# Runs a command with PostgreSQL and MariaDB on loopback, in throwaway folders. For Debian, as root.
#   scripts/databases.sh npm run test:real
set -euo pipefail

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || ! command -v mariadbd >/dev/null || ! command -v openssl >/dev/null ||
  [ ! -f /usr/share/i18n/locales/de_DE ]; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql mariadb-server openssl locales
fi

bin=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1)")
home=$(mktemp -d)
password=$(openssl rand -hex 12)
free_port() { node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })"; }
as_postgres() { (cd "$home" && runuser -u postgres -- "$@"); }
stop() {
  as_postgres "$bin/pg_ctl" -D "$home/pg/data" -m immediate stop >/dev/null 2>&1 || true
  for pid in ${marias:-}; do kill "$pid" 2>/dev/null && wait "$pid" || true; done
  rm -rf "$home"
}
trap stop EXIT
chmod 755 "$home"
mkdir "$home/pg" "$home/locale"
for locale in de_DE ja_JP; do localedef -i $locale -f UTF-8 "$home/locale/$locale.UTF-8"; done

# A self-signed certificate for one name, in a folder.
certify() {
  openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=tieout -addext "subjectAltName=$2" \
    -keyout "$1/key.pem" -out "$1/cert.pem" 2>/dev/null
  chmod 600 "$1/key.pem"
}

pg_port=$(free_port)
echo "$password" >"$home/pg/password"
certify "$home/pg" DNS:localhost
chown -R postgres "$home/pg"
as_postgres "$bin/initdb" -D "$home/pg/data" -U tieout --pwfile "$home/pg/password" -A scram-sha-256 -E UTF8 --locale C -N >/dev/null
as_postgres env LOCPATH="$home/locale" "$bin/pg_ctl" -D "$home/pg/data" -l "$home/pg/log" -w start -o \
  "-h 127.0.0.1 -p $pg_port -k $home/pg -c fsync=off -c ssl=on -c ssl_cert_file=$home/pg/cert.pem -c ssl_key_file=$home/pg/key.pem" >/dev/null

# Takes a folder's name, a port and the server's options.
start_maria() {
  local own=$home/$1 port=$2
  shift 2
  chown -R mysql "$own"
  mariadb-install-db --no-defaults --user=mysql --datadir="$own/data" --skip-test-db >/dev/null 2>&1
  mariadbd --no-defaults --user=mysql --datadir="$own/data" --bind-address=127.0.0.1 --port="$port" \
    --socket="$own/socket" --character-set-server=utf8mb4 "$@" >"$own.log" 2>&1 &
  marias="${marias:-} $!"
  for _ in $(seq 150); do mariadb-admin --no-defaults -S "$own/socket" ping >/dev/null 2>&1 && break || sleep 0.2; done
  mariadb --no-defaults -S "$own/socket" -e "CREATE DATABASE tieout; GRANT ALL ON *.* TO tieout@localhost IDENTIFIED BY '$password'"
}

# One MariaDB has no TLS. The other has a certificate for its IP address, and another time zone and language.
mkdir "$home/maria" "$home/berlin"
maria_port=$(free_port)
start_maria maria "$maria_port" --skip-ssl --default-time-zone=+00:00
certify "$home/berlin" IP:127.0.0.1
berlin_port=$(free_port)
start_maria berlin "$berlin_port" --ssl-cert="$home/berlin/cert.pem" --ssl-key="$home/berlin/key.pem" \
  --default-time-zone=+01:00 --lc-time-names=de_DE --lc-messages=de_DE

export TIEOUT_POSTGRES="postgres://tieout:$password@localhost:$pg_port/postgres"
export TIEOUT_POSTGRES_CERTIFICATE="$home/pg/cert.pem"
export TIEOUT_POSTGRES_KEY="$home/pg/key.pem"
export TIEOUT_MYSQL="mysql://tieout:$password@localhost:$maria_port/tieout"
export TIEOUT_MYSQL_BERLIN="mysql://tieout:$password@127.0.0.1:$berlin_port/tieout"
export TIEOUT_MYSQL_CERTIFICATE="$home/berlin/cert.pem"
"$@"
