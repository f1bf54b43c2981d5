/*
 * image.c
 *		The bytes by which users' values are compared and hashed.
 *
 * Values are compared by their bytes, since some types have no equality and others call 1.0 and
 * 1.00 equal.  But one array or composite value can be stored in many ways: with a bitmap that
 * marks no NULL, with fewer fields than its type now has, or with a field compressed.  Its
 * canonical image lists its parts instead, and is the same for all of these.
 */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
#include "utils/uuid.h"

#include "db/image.h"
#include "db/query.h"
#include "db/values.h"
#include "db/xxh3.h"

PG_FUNCTION_INFO_V1(zipper_same_image);

typedef enum ImageMethod
{
	BY_BYTES,
	BY_INTEGER, /* as an int64, so that widening a column keeps its hashes */
	BY_FLOAT,	/* as a float8, with one NaN for all */
	BY_UTF8,	/* text, json or jsonb, as a database of that encoding would store it */
	BY_TEXT,
	BY_QUALIFIED_NAME,
	BY_ELEMENTS,
	BY_FIELDS
} ImageMethod;

typedef struct ImageType
{
	Oid oid;
	ImageMethod method;
	int16 length;
	bool by_value;
	bool lasting; /* must the image survive a dump and restore? */
} ImageType;

static void append_value(StringInfo image, Datum value, const ImageType *type);

/* A dump may be restored in another encoding.  The last two of these have no conversion. */
static inline bool
needs_conversion(void)
{
	int encoding = GetDatabaseEncoding();

	return encoding != PG_UTF8 && encoding != PG_SQL_ASCII && encoding != PG_MULE_INTERNAL;
}

/* Common built-in types are hashed in binary.  Any other might hold OIDs, so its text is used. */
static ImageType
lasting_scalar_type(Oid type)
{
	switch (type)
	{
		case BOOLOID:
			return (ImageType){type, BY_INTEGER, sizeof(bool), true, true};
		case INT2OID:
			return (ImageType){type, BY_INTEGER, sizeof(int16), true, true};
		case DATEOID:
		case INT4OID:
			return (ImageType){type, BY_INTEGER, sizeof(int32), true, true};
		case CASHOID:
		case INT8OID:
		case TIMEOID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return (ImageType){type, BY_INTEGER, sizeof(int64), FLOAT8PASSBYVAL, true};
		case FLOAT4OID:
		case FLOAT8OID:
			return (ImageType){.oid = type, .method = BY_FLOAT, .lasting = true};
		case UUIDOID:
			return (ImageType){type, BY_BYTES, UUID_LEN, false, true};
		case BYTEAOID:
		case NUMERICOID:
			return (ImageType){type, BY_BYTES, -1, false, true};
		case BPCHAROID:
		case JSONBOID:
		case JSONOID:
		case TEXTOID:
		case VARCHAROID:
			return (ImageType){type, needs_conversion() ? BY_UTF8 : BY_BYTES, -1, false, true};
		default:
			return (ImageType){.oid = type, .method = BY_TEXT, .lasting = true};
	}
}

/* These are regclass and its like, which print a name as the search_path would find it. */
static bool
is_oid_alias(Oid type)
{
	return type < FirstNormalObjectId && IsBinaryCoercible(type, OIDOID) && type != OIDOID;
}

/* InvalidOid unless it is a range or a multirange */
static Oid
bound_type(Oid type)
{
	Oid range = get_multirange_range(type);

	return get_range_subtype(OidIsValid(range) ? range : type);
}

static ImageType
image_type(Oid declared, bool lasting)
{
	Oid oid = getBaseType(declared);
	ImageType type = lasting ? lasting_scalar_type(oid) : (ImageType){oid, BY_BYTES};

	get_typlenbyval(oid, &type.length, &type.by_value);
	if (type.length != -1)
	{
		if (type.method == BY_TEXT && is_oid_alias(oid))
			type.method = BY_QUALIFIED_NAME;
	}
	else if (type_is_array(oid))
		type.method = BY_ELEMENTS;
	else if (type_is_rowtype(oid))
		type.method = BY_FIELDS;
	else if (OidIsValid(bound_type(oid)) && needs_canonical_image(bound_type(oid)))
		type.method = BY_TEXT;
	return type;
}

/* If not, the stored image is canonical already. */
bool
needs_canonical_image(Oid type)
{
	return image_type(type, false).method != BY_BYTES;
}

static void
append_count(StringInfo image, int32 count)
{
	appendBinaryStringInfo(image, (const char *) &count, sizeof(count));
}

static void
append_bytes(StringInfo image, const void *bytes, Size length)
{
	append_count(image, (int32) length);
	appendBinaryStringInfo(image, bytes, (int) length);
}

static char *
qualified_name(Datum value, Oid type)
{
	int level = NewGUCNestLevel();
	char *name;

	set_nested_option("search_path", "pg_catalog");
	set_nested_option("quote_all_identifiers", "off");
	name = value_to_text(value, type, session_timezone);
	AtEOXact_GUC(true, level);
	return name;
}

/* Converts the image's text, and frees what it no longer needs. */
static Image
in_utf8(Image text)
{
	char *converted = pg_server_to_any(text.bytes, (int) text.length, PG_UTF8);

	if (converted == text.bytes)
		return text;
	image_free(text);
	return (Image){converted, strlen(converted), converted};
}

static Image
text_image(char *text, const ImageType *type)
{
	Image image = {text, strlen(text), text};

	return type->lasting && needs_conversion() ? in_utf8(image) : image;
}

/* It is built anew, since an object's keys are kept in the order of their bytes. */
static Datum
jsonb_in_utf8(Datum value)
{
	JsonbIterator *iterator = JsonbIteratorInit(&DatumGetJsonbP(value)->root);
	JsonbParseState *state = NULL;
	JsonbValue *whole = NULL;
	JsonbIteratorToken token;
	JsonbValue part;

	while ((token = JsonbIteratorNext(&iterator, &part, false)) != WJB_DONE)
	{
		bool is_scalar = token < WJB_BEGIN_ARRAY;

		if (is_scalar && part.type == jbvString)
		{
			Image text = in_utf8((Image){part.val.string.val, part.val.string.len});

			part.val.string.val = unconstify(char *, text.bytes);
			part.val.string.len = (int) text.length;
		}
		whole = pushJsonbValue(
			&state, token,
			is_scalar || (token == WJB_BEGIN_ARRAY && part.val.array.rawScalar) ? &part : NULL);
	}
	return JsonbPGetDatum(JsonbValueToJsonb(whole));
}

static int64
integer_value(Datum value, int length)
{
	if (length == sizeof(int64))
		return DatumGetInt64(value);
	if (length == sizeof(int32))
		return DatumGetInt32(value);
	return length == sizeof(int16) ? DatumGetInt16(value) : DatumGetBool(value);
}

static int64
float_bits(Datum value, Oid type)
{
	float8 number = type == FLOAT4OID ? DatumGetFloat4(value) : DatumGetFloat8(value);
	int64 bits = -1;

	if (!isnan(number))
		memcpy(&bits, &number, sizeof(bits));
	return bits;
}

/* The image of a value that has no parts.  Its bytes may be stored in *word. */
static Image
scalar_image(Datum value, const ImageType *type, int64 *word)
{
	if (type->method == BY_TEXT)
		return text_image(value_to_text(value, type->oid, pg_tzset("GMT")), type);
	if (type->method == BY_QUALIFIED_NAME)
		return text_image(qualified_name(value, type->oid), type);
	if (type->method == BY_UTF8)
		return type->oid == JSONBOID ? stored_image(jsonb_in_utf8(value), -1)
									 : in_utf8(stored_image(value, -1));

	if (type->method == BY_INTEGER)
		*word = integer_value(value, type->length);
	else if (type->method == BY_FLOAT)
		*word = float_bits(value, type->oid);
	else if (type->length > 0 && type->by_value)
		*word = (int64) significant_bits(value, type->length);
	else
		return stored_image(value, type->length);
	return (Image){(const char *) word, sizeof(*word)};
}

static void
append_each_element(StringInfo image, ArrayType *array, const ImageType *type)
{
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Datum element;
	bool is_null;

	while (array_iterate(iterator, &element, &is_null))
	{
		appendStringInfoCharMacro(image, is_null);
		if (!is_null)
			append_value(image, element, type);
	}
	array_free_iterator(iterator);
}

/* Its bounds, then its elements.  Numbers without a NULL among them are taken in one piece. */
static void
append_array(StringInfo image, Datum value, bool lasting)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	ImageType type = image_type(ARR_ELEMTYPE(array), lasting);
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	Size bounds_size = count > 0 ? ARR_NDIM(array) * sizeof(int) : 0;
	bool in_one_piece = type.method == BY_BYTES && type.by_value && !array_contains_nulls(array);

	append_bytes(image, ARR_DIMS(array), bounds_size);
	append_bytes(image, ARR_LBOUND(array), bounds_size);
	appendStringInfoChar(image, (char) in_one_piece);
	if (in_one_piece)
		append_bytes(image, ARR_DATA_PTR(array), ARR_SIZE(array) - ARR_DATA_OFFSET(array));
	else
		append_each_element(image, array, &type);
	if ((Pointer) array != DatumGetPointer(value))
		pfree(array);
}

/*
 * Writes the position and value of each field that is not NULL, then a zero.  So adding a field to
 * the type does not change the image.
 */
static void
append_composite(StringInfo image, Datum value, bool lasting)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(value);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	TupleDesc fields =
		lookup_rowtype_tupdesc(HeapTupleHeaderGetTypeId(header), HeapTupleHeaderGetTypMod(header));
	int position = 0;

	for (int i = 0; i < fields->natts; i++)
	{
		ImageType type;
		Datum field;
		bool is_null;

		if (TupleDescAttr(fields, i)->attisdropped)
			continue;
		position++;
		field = heap_getattr(&tuple, i + 1, fields, &is_null);
		if (is_null)
			continue;
		type = image_type(TupleDescAttr(fields, i)->atttypid, lasting);
		append_count(image, position);
		append_value(image, field, &type);
	}
	append_count(image, 0);
	ReleaseTupleDesc(fields);
	if ((Pointer) header != DatumGetPointer(value))
		pfree(header);
}

static void
append_value(StringInfo image, Datum value, const ImageType *type)
{
	check_stack_depth();
	if (type->method == BY_ELEMENTS)
		append_array(image, value, type->lasting);
	else if (type->method == BY_FIELDS)
		append_composite(image, value, type->lasting);
	else
	{
		int64 word;
		Image scalar = scalar_image(value, type, &word);

		append_bytes(image, scalar.bytes, scalar.length);
		image_free(scalar);
	}
}

static Image
build_image(Datum value, Oid declared, bool lasting)
{
	ImageType type = image_type(declared, lasting);
	StringInfoData image;

	initStringInfo(&image);
	append_value(&image, value, &type);
	return (Image){image.data, image.len, image.data};
}

Image
canonical_image(Datum value, Oid type)
{
	return build_image(value, type, false);
}

static bool
same_canonical_image(Datum left_value, Datum right_value, Oid type)
{
	Image left = canonical_image(left_value, type);
	Image right = canonical_image(right_value, type);
	bool same = left.length == right.length && memcmp(left.bytes, right.bytes, left.length) == 0;

	image_free(left);
	image_free(right);
	return same;
}

/* Are two values of a column both NULL, or alike in their canonical images? */
bool
same_image(Datum left, bool left_null, Datum right, bool right_null, Form_pg_attribute column)
{
	if (left_null || right_null)
		return left_null && right_null;
	if (column->attbyval)
		return significant_bits(left, column->attlen) == significant_bits(right, column->attlen);
	if (datum_image_eq(left, right, false, column->attlen))
		return true;
	return lasting_scalar_type(column->atttypid).method == BY_TEXT &&
		   needs_canonical_image(column->atttypid) &&
		   same_canonical_image(left, right, column->atttypid);
}

Datum
zipper_same_image(PG_FUNCTION_ARGS)
{
	Form_pg_attribute column = fcinfo->flinfo->fn_extra;

	if (column == NULL)
	{
		column = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(*column));
		column->atttypid = get_fn_expr_argtype(fcinfo->flinfo, 0);
		get_typlenbyval(column->atttypid, &column->attlen, &column->attbyval);
		fcinfo->flinfo->fn_extra = column;
	}
	PG_RETURN_BOOL(same_image(PG_GETARG_DATUM(0), PG_ARGISNULL(0), PG_GETARG_DATUM(1),
							  PG_ARGISNULL(1), column));
}

/*
 * Hashes a value that is not NULL, to the same result after a dump and restore.  Ledgers keep these
 * hashes, so the lasting images must never change.  The common types need no catalog lookup.
 */
uint64
lasting_hash(uint64 seed, Datum value, Oid type)
{
	ImageType scalar = lasting_scalar_type(type);
	int64 word;
	Image image;
	uint64 hash;

	if (scalar.method == BY_TEXT)
		scalar = lasting_scalar_type(getBaseType(type));
	image = scalar.method == BY_TEXT ? build_image(value, type, true)
									 : scalar_image(value, &scalar, &word);
	hash = XXH3_64bits_withSeed(image.bytes, image.length, seed);
	image_free(image);
	return hash;
}
