"""Prepares one OpenStack service's database and serves it: serve.py SERVICE --config-file FILE."""
import os
import sqlite3
import subprocess
import sys

SERVICE = sys.argv.pop(1)
CONFIG = sys.argv[1:]
LAUNCHERS = os.environ["LAUNCHERS"]


def command(program, *args):
    return [sys.executable, program, *CONFIG, *args]


def keystone():
    url = os.environ["KEYSTONE_URL"]
    subprocess.run(command("/usr/bin/keystone-manage", "db_sync"), check=True)
    urls = [f"--bootstrap-{kind}-url={url}" for kind in ("public", "internal", "admin")]
    bootstrap = ["bootstrap", "--bootstrap-password=admin", "--bootstrap-region-id=RegionOne", *urls]
    subprocess.run(command("/usr/bin/keystone-manage", *bootstrap), check=True)

    from socketserver import ThreadingMixIn
    from urllib.parse import urlparse
    from wsgiref.simple_server import WSGIServer, make_server

    from keystone.server.wsgi import initialize_public_application

    class Server(ThreadingMixIn, WSGIServer):
        request_queue_size = 64

    make_server("127.0.0.1", urlparse(url).port, initialize_public_application(), Server).serve_forever()


def glance():
    subprocess.run(command(f"{LAUNCHERS}/glance-manage", "db_sync"), check=True)
    os.execv(sys.executable, command(f"{LAUNCHERS}/glance-api"))


def neutron():
    import sqlalchemy
    from neutron.common import config

    config.register_common_config_options()
    from neutron.db.migration.models import head

    # Straight from the models: the migrations are not written for SQLite.
    head.get_metadata().create_all(sqlalchemy.create_engine("sqlite:///neutron.db"))
    os.execv(sys.executable, command(f"{LAUNCHERS}/neutron-server"))


def designate():
    subprocess.run(command(f"{LAUNCHERS}/designate-manage", "database", "sync"), check=True)
    # This import patches the standard library, so it comes before the others.
    from designate.cmd import api, central, mdns, worker
    from designate import utils
    from designate.manage.pool import PoolCommands
    from oslo_log import log
    from oslo_service.service import ServiceLauncher

    utils.read_config("designate", sys.argv)
    log.setup(api.CONF, "designate")
    # The message bus is in memory, so every part runs in this one process.
    launcher = ServiceLauncher(api.CONF)
    for part in (central.central_service, worker.worker_service, mdns.mdns_service):
        launcher.launch_service(part.Service())
    PoolCommands().update("pools.yaml", False)
    launcher.launch_service(api.api_service.Service())
    launcher.wait()


# In any other journal mode, the first write waits for a lock and fails.
database = sqlite3.connect(f"{SERVICE}.db")
database.execute("pragma journal_mode=wal")
database.close()
globals()[SERVICE]()
