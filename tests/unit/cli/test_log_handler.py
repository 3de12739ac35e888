import logging

from xai_core.cli.log_handler import print_logged_warnings

LOGGER = logging.getLogger("xai_core.example")


def test_print_logged_warnings_prints_one_escaped_line(capsys):
    with print_logged_warnings():
        LOGGER.info("ignored")
        LOGGER.warning("first\nsecond %s", "\x1b[2J")
    assert capsys.readouterr().err == "xai-audit: warning: first second \\x1b[2J\n"


def test_print_logged_warnings_removes_handler_on_exit(capsys):
    with print_logged_warnings():
        pass
    LOGGER.warning("later")
    assert "xai-audit" not in capsys.readouterr().err


def test_explain_unusable_database_warns_once(run_cli, abstract_file, model_options, home):
    (home / "data").mkdir(parents=True)
    (home / "data" / "audit.sqlite3").write_text("not a database")
    status, _, stderr = run_cli("explain", abstract_file, *model_options, "--methods", "occlusion")
    assert status == 0
    [line] = stderr.splitlines()
    assert line.startswith("xai-audit: warning: The case is not being stored.")
