# Options that neither the site nor the product's config can change.

cache_file = "$DBDIR/symbols.cache";
control_socket = "$SOCKETS/control mode=0600";
dynamic_conf = "$DBDIR/dynamic.json";
history_file = "$DBDIR/history";
hs_cache_dir = "$DBDIR/../cache/";
rrd = "$DBDIR/rspamd.rrd";
stats_file = "$DBDIR/stats.ucl";
tempdir = "$DBDIR";

# rspamd would change to Hyperscan once it has compiled the rules, so in the middle of a run.
disable_hyperscan = true;

# On a busy machine the usual 8s would cut a scan short, and so change its score.
task_timeout = 2min;
