package io.tideline.generator;

import io.tideline.generator.FieldType.Struct;
import java.util.List;

/** The served part of one request's or response's schema. */
record Schema(int apiKey, boolean isRequest, int flexibleFrom, Struct message, List<Struct> nested) {}
