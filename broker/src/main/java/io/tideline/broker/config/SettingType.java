package io.tideline.broker.config;

/** The setting types of Kafka's DescribeConfigs. */
public enum SettingType {
    BOOLEAN(1),
    STRING(2),
    INT(3),
    SHORT(4),
    LONG(5),
    DOUBLE(6),
    LIST(7),
    CLASS(8),
    /** Its value is never shown. */
    PASSWORD(9);

    private final byte id;

    SettingType(int id) {
        this.id = (byte) id;
    }

    /** The type's number on the wire. */
    public byte id() {
        return id;
    }
}
