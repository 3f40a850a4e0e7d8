#!/usr/bin/env bash
# Runs a command with PostgreSQL and MariaDB on loopback, in throwaway folders. For Debian, as root.
#   scripts/databases.sh npm run test:real
set -euo pipefail

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || ! command -v mariadbd >/dev/null || ! command -v openssl >/dev/null; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends postgresql mariadb-server openssl
fi

bin=$(dirname "$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1)")
home=$(mktemp -d)
password=$(openssl rand -hex 12)
free_port() { node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })"; }
as_postgres() { (cd "$home" && runuser -u postgres -- "$@"); }
stop() {
  as_postgres "$bin/pg_ctl" -D "$home/pg/data" -m immediate stop >/dev/null 2>&1 || true
  if [ -n "${maria:-}" ]; then kill "$maria" 2>/dev/null && wait "$maria" || true; fi
  rm -rf "$home"
}
trap stop EXIT
chmod 755 "$home"
mkdir "$home/pg" "$home/maria"

# PostgreSQL gets a self-signed certificate and MariaDB none, so that the tests meet both.
pg_port=$(free_port)
echo "$password" >"$home/pg/password"
openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost \
  -keyout "$home/pg/key.pem" -out "$home/pg/cert.pem" 2>/dev/null
chmod 600 "$home/pg/key.pem"
chown -R postgres "$home/pg"
as_postgres "$bin/initdb" -D "$home/pg/data" -U tieout --pwfile "$home/pg/password" -A scram-sha-256 -E UTF8 --locale C -N >/dev/null
as_postgres "$bin/pg_ctl" -D "$home/pg/data" -l "$home/pg/log" -w start -o \
  "-h 127.0.0.1 -p $pg_port -k $home/pg -c fsync=off -c ssl=on -c ssl_cert_file=$home/pg/cert.pem -c ssl_key_file=$home/pg/key.pem" >/dev/null

maria_port=$(free_port)
chown mysql "$home/maria"
mariadb-install-db --no-defaults --user=mysql --datadir="$home/maria/data" --skip-test-db >/dev/null 2>&1
mariadbd --no-defaults --user=mysql --datadir="$home/maria/data" --bind-address=127.0.0.1 --port="$maria_port" \
  --socket="$home/maria/socket" --character-set-server=utf8mb4 --skip-ssl >"$home/maria.log" 2>&1 &
maria=$!
for _ in $(seq 150); do mariadb-admin --no-defaults -S "$home/maria/socket" ping >/dev/null 2>&1 && break || sleep 0.2; done
mariadb --no-defaults -S "$home/maria/socket" -e "CREATE DATABASE tieout; GRANT ALL ON *.* TO tieout@localhost IDENTIFIED BY '$password'"

export TIEOUT_POSTGRES="postgres://tieout:$password@localhost:$pg_port/postgres"
export TIEOUT_POSTGRES_CERTIFICATE="$home/pg/cert.pem"
export TIEOUT_MYSQL="mysql://tieout:$password@localhost:$maria_port/tieout"
"$@"
