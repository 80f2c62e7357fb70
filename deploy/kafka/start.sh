#!/bin/sh
# Run one Apache Kafka node on loopback, for trials and tests. Needs Java 25 and Maven 3.10.
# usage: start.sh FOLDER [PORT [CONTROLLER_PORT]]     With no arguments, it only fetches Kafka.
# Lines in FOLDER/extra.properties are added to the broker's settings.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
jars=$here/target/dependency
if [ ! "$jars/fetched" -nt "$here/pom.xml" ]; then
    rm -rf "$jars"
    mvn --quiet --batch-mode --file "$here/pom.xml" validate
    touch "$jars/fetched"
fi
[ $# -gt 0 ] || exit 0
mkdir -p "$1"
folder=$(cd "$1" && pwd) port=${2:-9092}
controller=${3:-$((port + 1))}
cat >"$folder/server.properties" <<END
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller
controller.listener.names=CONTROLLER
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
controller.quorum.voters=1@127.0.0.1:$controller
log.dirs=$folder/log
offsets.topic.replication.factor=1
offsets.topic.num.partitions=2
transaction.state.log.replication.factor=1
group.initial.rebalance.delay.ms=0
END
[ ! -f "$folder/extra.properties" ] || cat "$folder/extra.properties" >>"$folder/server.properties"
set -- java --sun-misc-unsafe-memory-access=allow -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=warn -cp "$jars/*"
if [ ! -f "$folder/log/meta.properties" ]; then
    "$@" kafka.tools.StorageTool format --cluster-id bmV3c3Nwb3QtbG9jYWwtMQ --config "$folder/server.properties"
fi
exec "$@" kafka.Kafka "$folder/server.properties"
