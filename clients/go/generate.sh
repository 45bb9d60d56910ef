#!/bin/sh
# Generates the gRPC stubs in wire/, with the plugins that go.mod pins.
set -eu

messages=$(go tool -n protoc-gen-go)
service=$(go tool -n protoc-gen-go-grpc)
options=module=bot,Mcroupier/v1/game.proto=bot/wire,Mcroupier/v1/play.proto=bot/wire

# protoc 3.12 to 3.14 need the flag for `optional`, and later ones ignore it.
protoc -I proto --experimental_allow_proto3_optional \
	--plugin=protoc-gen-go="$messages" --go_out="$options:." \
	--plugin=protoc-gen-go-grpc="$service" --go-grpc_out="$options:." \
	croupier/v1/game.proto croupier/v1/play.proto
