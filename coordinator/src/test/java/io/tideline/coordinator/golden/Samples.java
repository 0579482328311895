package io.tideline.coordinator.golden;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** Named bytes, in the order in which they were added. */
public final class Samples {
    private final List<String> lines = new ArrayList<>();

    public void add(String name, byte[] bytes) {
        lines.add((name + " " + HexFormat.of().formatHex(bytes)).strip());
    }

    public void add(String name, ByteString bytes) {
        add(name, bytes.toByteArray());
    }

    public void add(String name, ByteBuf bytes) {
        add(name, ByteBufUtil.getBytes(bytes));
    }

    public void addWord(String kind, Object word) {
        lines.add(kind + " " + word);
    }

    public List<String> lines() {
        return lines;
    }
}
