"""`disable_upload_spooling` depends on an undocumented attribute of Starlette's parser."""

import tempfile

from starlette.applications import Starlette
from starlette.formparsers import MultiPartParser
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.testclient import TestClient

from xai_core.access.uploads import disable_upload_spooling

UPLOAD_SIZE_BYTES = 3 * 2**20


async def count_upload_bytes(request):
    async with request.form() as form:
        return JSONResponse(len(await form["file"].read()))


def test_disable_upload_spooling_large_upload_needs_no_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setattr(MultiPartParser, "spool_max_size", MultiPartParser.spool_max_size)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    app = Starlette(routes=[Route("/", count_upload_bytes, methods=["PUT"])])
    client = TestClient(app, raise_server_exceptions=False)
    files = {"file": ("abstracts.csv", b"x" * UPLOAD_SIZE_BYTES)}
    assert client.put("/", files=files).status_code == 500
    disable_upload_spooling()
    assert client.put("/", files=files).json() == UPLOAD_SIZE_BYTES
