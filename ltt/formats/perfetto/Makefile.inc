check_PROGRAMS += tests/ltt/test-protobuf
