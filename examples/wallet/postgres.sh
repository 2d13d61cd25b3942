#!/bin/sh
# A throwaway PostgreSQL in a folder of its own. PG_BIN is the folder of PostgreSQL's programs.
#
#   postgres.sh prepare FOLDER CACHE   make a cluster that holds schema.sql
#   postgres.sh run FOLDER PORT        serve it on 127.0.0.1, in the foreground
set -eu

schema=$(cd "$(dirname "$0")" && pwd)/schema.sql
folder=$2

# PostgreSQL refuses to run as root.
as_owner='env'
if [ "$(id -u)" = 0 ]; then
    as_owner='setpriv --reuid=postgres --regid=postgres --clear-groups'
fi

hand_over() {
    if [ "$(id -u)" = 0 ]; then chown -R postgres:postgres "$folder"; fi
}

create_cluster() {
    hand_over
    cd "$folder"
    $as_owner "$PG_BIN/initdb" --pgdata=data --username=wallet --auth=trust --no-locale --encoding=UTF8 \
        --no-sync --wal-segsize=1 >/dev/null
    # The two template databases are two thirds of the files that each story would have to unpack.
    {
        cat "$schema"
        echo 'UPDATE pg_database SET datistemplate = false;'
        echo 'DROP DATABASE template0;'
        echo 'DROP DATABASE template1;'
    } | $as_owner "$PG_BIN/postgres" --single -F -D data -c exit_on_error=on postgres >/dev/null
}

# initdb is far slower than a story, so its result is kept, under a name that changes with all that went into it.
prepare() {
    mkdir -p "$1"
    key=$({ "$PG_BIN/postgres" --version; cat "$schema" "$0"; } | cksum | cut -d ' ' -f 1)
    archive=$(cd "$1" && pwd)/postgres-$key.tar
    if [ -f "$archive" ]; then
        tar -xf "$archive" -C "$folder" --no-same-owner
        hand_over
    else
        create_cluster
        tar -cf "$archive.$$" data
        mv "$archive.$$" "$archive"
    fi
}

# A killed server leaves a System V memory segment behind, and a machine has only a few thousand. One that is marked
# for removal goes with its last user. The server's pid is line 1 of its pid file, and the segment's id is on line 7.
release_segment() {
    while kill -0 $$; do
        segment=$(awk -v pid=$$ 'NR == 1 && $1 != pid { exit } NR == 7 { print $2 }' data/postmaster.pid) || true
        if [ -n "$segment" ]; then exec ipcrm -m "$segment"; fi
        sleep 0.01
    done
}

run() {
    cd "$folder"
    (release_segment 2>/dev/null &)
    # shellcheck disable=SC2086 # as_owner is a command with its arguments
    exec $as_owner "$PG_BIN/postgres" -D data -h 127.0.0.1 -p "$1" -k '' -F -c shared_buffers=2MB \
        -c max_connections=20 -c autovacuum=off -c dynamic_shared_memory_type=mmap
}

case $1 in
    prepare) prepare "$3" ;;
    run) run "$3" ;;
    *) echo "postgres.sh: unknown command $1" >&2; exit 2 ;;
esac
