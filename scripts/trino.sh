#!/usr/bin/env bash
# Runs a command with Trino 434 on loopback: a coordinator and a separate worker. For Debian, as root, with micromamba.
#   scripts/databases.sh scripts/trino.sh npm run test:trino
set -euo pipefail
: "${TIEOUT_POSTGRES:?Run this through scripts/databases.sh, whose servers become two of the catalogs.}"

install=${TIEOUT_TRINO_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/tieout/trino-434}
server=$install/opt/trino-server
if ! java -version 2>&1 | grep -q 'version "17'; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends openjdk-17-jre-headless
fi
if [ ! -f "$install/installed" ]; then
  rm -rf "$install"
  # By its address, since the Java that it depends on has no build for Arm.
  package=$(micromamba search -c conda-forge trino-server=434 | awk '$1 == "URL" { print $2; exit }')
  micromamba create -y -q -p "$install" "$package"
  touch "$install/installed"
fi

home=$(mktemp -d)
stop() {
  for pid in "$home"/*.pid; do kill -9 "$(cat "$pid")" 2>/dev/null || true; done
  rm -rf "$home"
}
trap stop EXIT
free_port() { node -e "const s = require('net').createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close(); })"; }
catalog() { node -e "const u = new URL(process.argv[2]); console.log(\`connector.name=\${process.argv[1]}
connection-url=jdbc:\${process.argv[1]}://127.0.0.1:\${u.port}\${process.argv[3]}\nconnection-user=\${u.username}\nconnection-password=\${u.password}\`)" "$@"; }

mkdir "$home/plugins" "$home/catalog"
for name in tpch memory postgresql mariadb; do ln -s "$server/plugin/$name" "$home/plugins/$name"; done
printf 'connector.name=tpch\ntpch.splits-per-node=4\n' >"$home/catalog/tpch.properties"
echo 'connector.name=memory' >"$home/catalog/memory.properties"
catalog postgresql "$TIEOUT_POSTGRES" /postgres >"$home/catalog/postgresql.properties"
catalog mariadb "$TIEOUT_MYSQL" '' >"$home/catalog/mariadb.properties"

port=$(free_port)
start() {
  local name=$1 heap=$2
  shift 2
  mkdir -p "$home/$name/etc"
  ln -s "$home/catalog" "$home/$name/etc/catalog"
  printf '%s\n' node.environment=tieout "node.id=$name" node.internal-address=127.0.0.1 node.bind-ip=127.0.0.1 \
    "plugin.dir=$home/plugins" "discovery.uri=http://127.0.0.1:$port" http-server.log.enabled=false \
    query.remote-task.max-error-duration=10s "$@" >"$home/$name/etc/config.properties"
  (cd "$home/$name" && exec java -cp "$server/lib/*" "-Xmx$heap" -XX:+ExitOnOutOfMemoryError -Djdk.attach.allowAttachSelf=true \
    -Duser.timezone=Europe/Berlin -Duser.language=de -Duser.country=DE -Dconfig=etc/config.properties io.trino.server.TrinoServer >"$home/$name.log" 2>&1) &
  echo $! >"$home/$name.pid"
  disown
}
start coordinator 2G coordinator=true node-scheduler.include-coordinator=false "http-server.http.port=$port" query.max-length=5000000
start worker 6G coordinator=false "http-server.http.port=$(free_port)"

export TIEOUT_TRINO="http://tieout@127.0.0.1:$port"
TIEOUT_TRINO_WORKER=$(cat "$home/worker.pid")
export TIEOUT_TRINO_WORKER
node "$(dirname "$0")/await-trino.js" || { tail -n 40 "$home"/*.log; exit 1; }
"$@"
