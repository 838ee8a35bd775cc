"""The Mapper builds maps. The rules that it draws by are in `agents.maps`."""
