# shellcheck shell=bash
# Sourced by the scripts beside it. Starts a PostgreSQL with synchronous commit, for one run.
bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | tail -1)
dir=$(mktemp -d); chown postgres "$dir"; cd "$dir" || exit
pg() { runuser -u postgres -- "$bin/$1" "${@:2}"; }
trap 'pg pg_ctl -D db -m immediate stop >/dev/null; rm -rf "$dir"' EXIT
pg initdb -N -A trust db >/dev/null
pg pg_ctl -D db -w -l log -o "-k $dir -c listen_addresses= -c shared_buffers=2GB -c max_wal_size=8GB -c max_connections=150" start >/dev/null

run_sql() { pg psql -qh "$dir"; }

# Prints the best rate of a script among some client counts.  usage: best_rate FILE SECONDS CLIENTS...
best_rate() {
  for clients in "${@:3}"; do
    pg pgbench -nh "$dir" -M prepared -f "$1" -c "$clients" -T "$2" | awk '/^tps/ {printf "%.0f\n", $3}'
  done | sort -n | tail -1
}
