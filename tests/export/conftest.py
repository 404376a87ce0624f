import pytest


@pytest.fixture
def export(call):
    def export(target="claude", **arguments):
        call("import_workspace")
        return call("export_context", target=target, **{"write": True, **arguments})

    return export
