import pytest

from xai_core.domain.user import Permission, Role, User
from xai_core.errors import AuditError


@pytest.mark.parametrize(
    ("role", "expected_denied"),
    [
        (Role.REVIEWER, {Permission.ADJUDICATE, Permission.MANAGE_STUDY, Permission.ERASE}),
        (Role.ADJUDICATOR, {Permission.ERASE}),
        (Role.ADMINISTRATOR, set()),
    ],
)
def test_has_permission_each_role_denies_only_higher_operations(role, expected_denied):
    user = User("a", role)
    denied = {permission for permission in Permission if not user.has_permission(permission)}
    assert denied == expected_denied


def test_require_permission_lower_role_raises_one_line_error():
    user = User("a\nb", Role.ADJUDICATOR)
    user.require_permission(Permission.ADJUDICATE)
    with pytest.raises(AuditError) as error_info:
        user.require_permission(Permission.ERASE)
    assert str(error_info.value) == (
        r"The administrator role is required to erase or delete; 'a\nb' has the adjudicator role."
    )
