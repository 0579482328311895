package io.tideline.broker.api.config;

import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsSynonym;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One setting as DescribeConfigs shows it.
 *
 * @param synonyms the settings that it could come from, in order of precedence
 */
public record ConfigEntry(
        String name,
        @Nullable String value,
        byte source,
        List<DescribeConfigsSynonym> synonyms,
        byte type,
        boolean isReadOnly,
        String documentation) {}
