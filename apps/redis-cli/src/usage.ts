import { CINNABAR_VERSION, REDIS_VERSION } from '@cinnabar/kernel/version';

/** Starts as Redis's does, since scripts take the version from its second word. */
export const VERSION = `redis-cli ${REDIS_VERSION} (cinnabar:${CINNABAR_VERSION})`;

export const USAGE = `${VERSION}

Usage: redis-cli [OPTIONS] [command [argument ...]]

With no command, it starts a shell, or runs each line of standard input.

Connection:
  -h <host>  -p <port>   The server (default: 127.0.0.1 and 6379)
  -s <socket>            A Unix socket instead
  -u <uri>               redis://[user:password@]host[:port][/db], or rediss:// for TLS
  -a, --pass <password>  REDISCLI_AUTH gives it without showing it to other users
  --user <name>          The ACL user
  --askpass              Ask for the password
  --no-auth-warning      Do not warn about a password among the arguments
  -n <db>                The database
  --name <name>          The name in CLIENT LIST
  -t <seconds>           How long to wait for the connection
  -2, -3                 Speak RESP2 or RESP3
  -4, -6                 Prefer IPv4 or IPv6
  -c                     Follow a cluster's redirections
  --tls                  Use TLS, with --cacert <file>, --cacertdir <folder>, --cert <file>,
                         --key <file>, --sni <name>, --tls-ciphers <list>,
                         --tls-ciphersuites <list> and --insecure

Input:
  -r <count>             Repeat the command; -1 is for ever
  -i <seconds>           Pause between repeats, scans or reports
  -x                     Read the last argument from standard input
  -X <tag>               Read the argument <tag> from standard input
  --quoted-input         Unquote each argument, as the shell does

Output:
  --raw, --no-raw        Bare values (the default in a pipe), or typed ones
  --csv, --json          CSV, or JSON (which asks for RESP3)
  --quoted-json          JSON in ASCII, with other bytes escaped
  -d <text>  -D <text>   What --raw puts between items, and after a reply
  --show-pushes <y|n>    Show RESP3 pushes (the default on a terminal)
  -e                     Exit with status 1 on an error reply

Modes:
  --scan                 List keys; takes --pattern, --quoted-pattern and --count
  --bigkeys              Find the keys with the most elements
  --memkeys              Find the keys with the most memory; see --memkeys-samples <n>
  --hotkeys              Find the most used keys, under an LFU maxmemory-policy
  --stat                 Show keys, memory, clients and requests each second
  --latency              Time PINGs; --latency-history starts again every 15 seconds
  --latency-dist         Show PING times as a spectrum; --mono makes it grey
  --intrinsic-latency <seconds>
                         Measure this machine's own stalls, with no server
  --lru-test <keys>      Act as a cache's user, and show the hit rate
  --pipe                 Send raw commands from standard input, as fast as possible
  --pipe-timeout <n>     Seconds to wait for the last replies (default: 30; 0 is for ever)
  --rdb <file>           Fetch a snapshot; - is standard output
  --functions-rdb <file> Fetch a snapshot of the functions alone
  --replica              Show the writes that a replica would receive
  --eval <file> [key ...] [, argument ...]
                         Run a Lua script; --ldb or --ldb-sync-mode debugs it
  --cluster <command>    Manage a cluster; --cluster help lists the commands
  --help, --version`;
