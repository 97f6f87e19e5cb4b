// Every Node process that a test starts would parse these certificates, and the tests talk only to loopback.
delete process.env.NODE_EXTRA_CA_CERTS;
