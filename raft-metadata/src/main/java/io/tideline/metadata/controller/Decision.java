package io.tideline.metadata.controller;

import io.tideline.metadata.records.MetadataRecord;
import java.util.List;

/**
 * What to write, and what to answer once it is committed.
 *
 * <p>A long list of records is committed in pieces, and the controller may fail between two of them. So every prefix of
 * the list must leave a safe image, which {@link Elections#settleAll} or the same request made again can finish.
 */
record Decision<R>(List<MetadataRecord> records, R reply) {}
