"""Users, their roles, and the operations that each role permits."""

from dataclasses import dataclass
from enum import Enum, IntEnum

from xai_core.errors import AuditError


class PermissionDeniedError(AuditError):
    """The user's role does not permit the operation."""


class Role(IntEnum):
    """A role has every permission of the lower roles."""

    REVIEWER = 1
    ADJUDICATOR = 2
    ADMINISTRATOR = 3

    @property
    def display_name(self) -> str:
        return self.name.lower()


class Permission(Enum):
    """A group of operations. The value names them in an error message."""

    REVIEW = "review and explain cases"
    RUN_STUDY = "run studies"
    ADJUDICATE = "adjudicate"
    MANAGE_STUDY = "manage samples, policies, thresholds and risk models"
    ERASE = "erase or delete"

    @property
    def min_role(self) -> Role:
        return _MIN_ROLES[self]


_MIN_ROLES = {
    Permission.REVIEW: Role.REVIEWER,
    Permission.RUN_STUDY: Role.REVIEWER,
    Permission.ADJUDICATE: Role.ADJUDICATOR,
    Permission.MANAGE_STUDY: Role.ADJUDICATOR,
    Permission.ERASE: Role.ADMINISTRATOR,
}


@dataclass(frozen=True)
class User:
    """The `name` that the review log records, and that user's `role`."""

    name: str
    role: Role

    def has_permission(self, permission: Permission) -> bool:
        """Return whether the user's role includes `permission`."""
        return self.role >= permission.min_role

    def require_permission(self, permission: Permission) -> None:
        """Raise PermissionDeniedError unless the user's role includes `permission`."""
        if not self.has_permission(permission):
            raise PermissionDeniedError(
                f"The {permission.min_role.display_name} role is required to {permission.value}; "
                f"{self.name!r} has the {self.role.display_name} role."
            )
