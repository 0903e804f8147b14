/** The few parts of the Spark Connect protocol that Quern uses. The numbers are those of Spark 4.1's descriptors. */

export const PROTOCOL = `syntax = "proto3";
message UserContext { string userId = 1; }
message Plan { Relation root = 1; }
message Relation {
  message Read { DataSource dataSource = 2; }
  message DataSource { string format = 1; string schema = 2; map<string, string> options = 3; repeated string paths = 4; }
  message Sql { string query = 1; }
  message Local { bytes data = 1; }
  message Alias { Relation input = 1; string alias = 2; }
  message With { Relation root = 1; repeated Relation references = 2; }
  Read read = 2; Sql sql = 10; Local localRelation = 11; Alias subqueryAlias = 16; With withRelations = 41;
}
message DataType {
  message Plain {}
  message Text { string collation = 2; }
  message Decimal { int32 scale = 1; int32 precision = 2; }
  message Interval { optional int32 start = 1; optional int32 end = 2; }
  message Array { DataType element = 1; }
  message Map { DataType key = 1; DataType value = 2; }
  message Field { string name = 1; DataType type = 2; bool nullable = 3; string metadata = 4; }
  message Struct { repeated Field fields = 1; }
  Plain void = 1; Plain binary = 2; Plain boolean = 3; Plain tinyint = 4; Plain smallint = 5; Plain int = 6;
  Plain bigint = 7; Plain float = 8; Plain double = 9; Decimal decimal = 10; Text string = 11; Plain date = 14;
  Plain timestamp = 15; Plain timestamp_ntz = 16; Interval yearMonth = 18; Interval dayTime = 19;
  Array array = 20; Struct struct = 21; Map map = 22;
}
message ExecutePlanRequest {
  string sessionId = 1; UserContext userContext = 2; Plan plan = 3; string clientType = 4; string operationId = 6;
}
message ExecutePlanResponse {
  message ArrowBatch { bytes data = 2; }
  ArrowBatch arrowBatch = 2;
}
message AnalyzePlanRequest {
  message Schema { Plan plan = 1; }
  string sessionId = 1; UserContext userContext = 2; string clientType = 3; Schema schema = 4;
}
message AnalyzePlanResponse {
  message Schema { DataType type = 1; }
  Schema schema = 2;
}
message ConfigRequest {
  message Pair { string key = 1; string value = 2; }
  message Set { repeated Pair pairs = 1; }
  message Operation { Set set = 1; }
  string sessionId = 1; UserContext userContext = 2; Operation operation = 3; string clientType = 4;
}
message ConfigResponse {}
message InterruptRequest {
  string sessionId = 1; UserContext userContext = 2; string clientType = 3; int32 interruptType = 4; string operationId = 6;
}
message InterruptResponse {}`;

export const INTERRUPT_BY_OPERATION_ID = 3;

export interface DataSource {
  readonly format: string;
  readonly schema: string;
  readonly options: Readonly<Record<string, string>>;
  readonly paths: readonly string[];
}

export type Relation =
  | { readonly sql: { readonly query: string } }
  | { readonly read: { readonly dataSource: DataSource } }
  | { readonly localRelation: { readonly data: Uint8Array } }
  | { readonly subqueryAlias: { readonly input: Relation; readonly alias: string } }
  | { readonly withRelations: { readonly root: Relation; readonly references: readonly Relation[] } };

export interface FieldMessage {
  readonly name?: string;
  readonly type: TypeMessage;
  readonly nullable?: boolean;
  readonly metadata?: string;
}

interface IntervalMessage {
  readonly start?: number;
  readonly end?: number;
}

/** It has one property, or none for a type that `PROTOCOL` leaves out. Plain types go by our names for them. */
export interface TypeMessage {
  readonly string?: { readonly collation?: string };
  readonly decimal?: { readonly precision: number; readonly scale?: number };
  readonly yearMonth?: IntervalMessage;
  readonly dayTime?: IntervalMessage;
  readonly array?: { readonly element: TypeMessage };
  readonly map?: { readonly key: TypeMessage; readonly value: TypeMessage };
  readonly struct?: { readonly fields?: readonly FieldMessage[] };
}

/** By method. */
export interface Responses {
  readonly ExecutePlan: { readonly arrowBatch?: { readonly data: Uint8Array } };
  readonly AnalyzePlan: { readonly schema: { readonly type: TypeMessage } };
  readonly Config: object;
  readonly Interrupt: object;
}
