using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text;

namespace Outrigger
{
    /// <summary>Writes any object as JSON, by reflection.</summary>
    sealed class JsonWriter
    {
        const int MaxDepth = 256;
        // More than fit in the largest message. It stops a walk through an engine's whole scene.
        const int MaxValueCount = 4 << 20;
        // Whitespace that tells the library to skip a property if the contract has no such field.
        const string ComputedHint = "\t\r\t";
        const BindingFlags PublicMembers = BindingFlags.Public | BindingFlags.Instance;
        static readonly CultureInfo Invariant = CultureInfo.InvariantCulture;
        static readonly DateTime UnixEpoch = new DateTime(1970, 1, 1, 0, 0, 0, DateTimeKind.Utc);

        readonly StringBuilder text = new StringBuilder();
        readonly List<object> ancestors = new List<object>();
        int valueCount;

        internal static string Write(object value)
        {
            var writer = new JsonWriter();
            writer.WriteValue(value);
            return writer.text.ToString();
        }

        void WriteValue(object value)
        {
            if (++valueCount > MaxValueCount) throw new ArgumentException("the message has over " + MaxValueCount + " values");
            if (value is Json) value = ((Json)value).Value;
            if (value is DateTimeOffset) value = ((DateTimeOffset)value).UtcDateTime;

            if (value == null) text.Append("null");
            else if (value is string || value is char || value is Guid || value is Enum) WriteString(FormatScalar(value));
            else if (value is byte[]) WriteString(Convert.ToBase64String((byte[])value));
            else if (value is DateTime) WriteTicks((((DateTime)value).ToUniversalTime() - UnixEpoch).Ticks, true);
            else if (value is TimeSpan) WriteTicks(((TimeSpan)value).Ticks, false);
            else if (IsNonFinite(value)) WriteInvalid(FormatScalar(value));
            else if (value.GetType().IsPrimitive || value is decimal) text.Append(FormatScalar(value));
            else WriteContainer(value);
        }

        void WriteContainer(object value)
        {
            if (ancestors.Count == MaxDepth || ancestors.Exists(ancestor => ReferenceEquals(ancestor, value)))
                throw new ArgumentException("the message contains itself, or is nested over " + MaxDepth + " levels deep");
            ancestors.Add(value);
            if (value is IDictionary || IsGenericDictionary(value.GetType())) WriteDictionary((IEnumerable)value);
            else if (value is IEnumerable) WriteList((IEnumerable)value);
            else WriteObject(value);
            ancestors.RemoveAt(ancestors.Count - 1);
        }

        void WriteList(IEnumerable items)
        {
            text.Append('[');
            foreach (var item in items)
            {
                WriteSeparator();
                WriteValue(item);
            }
            text.Append(']');
        }

        void WriteDictionary(IEnumerable entries)
        {
            text.Append('{');
            // Each entry is a DictionaryEntry or some KeyValuePair.
            foreach (var entry in entries)
            {
                WriteKey(FormatScalar(entry.GetType().GetProperty("Key").GetValue(entry)));
                WriteValue(entry.GetType().GetProperty("Value").GetValue(entry));
            }
            text.Append('}');
        }

        void WriteObject(object value)
        {
            var type = value.GetType();
            var fields = type.GetFields(PublicMembers);
            var names = new HashSet<string>();
            // An engine's vector is its public fields, and all that it computes follows from them.
            var isPlainStruct = type.IsValueType && fields.Length > 0;
            text.Append('{');
            foreach (var field in fields.Where(field => names.Add(ToCamelCase(field.Name))))
            {
                WriteKey(ToCamelCase(field.Name));
                WriteValue(field.GetValue(value));
            }
            foreach (var property in type.GetProperties(PublicMembers))
            {
                if (property.GetGetMethod() == null || property.GetIndexParameters().Length > 0) continue;
                var isComputed = !IsAutoProperty(property);
                if (isComputed && (isPlainStruct || IsEnclosingStruct(property.PropertyType))) continue;
                if (!names.Add(ToCamelCase(property.Name))) continue;
                WriteKey(ToCamelCase(property.Name));
                if (isComputed || isPlainStruct) WriteComputed(property, value);
                else WriteValue(property.GetValue(value));
            }
            text.Append('}');
        }

        // A failure here matters only if the contract has the field, so the library reports it.
        void WriteComputed(PropertyInfo property, object owner)
        {
            int length = text.Append(ComputedHint).Length, depth = ancestors.Count;
            try
            {
                WriteValue(property.GetValue(owner));
            }
            catch (Exception error) when (valueCount <= MaxValueCount)
            {
                // An exception costs as much time as thousands of values.
                valueCount += 4096;
                text.Length = length;
                ancestors.RemoveRange(depth, ancestors.Count - depth);
                WriteInvalid("an exception: " + error.GetBaseException().Message);
            }
        }

        // A google.protobuf.Timestamp has non-negative nanos, and a Duration's have the sign of its seconds.
        void WriteTicks(long ticks, bool isTimestamp)
        {
            var remainder = ticks % TimeSpan.TicksPerSecond;
            if (isTimestamp && remainder < 0) remainder += TimeSpan.TicksPerSecond;
            WriteValue(new { seconds = (ticks - remainder) / TimeSpan.TicksPerSecond, nanos = remainder * 100 });
        }

        // The library rejects this marker with the path of the field.
        void WriteInvalid(string description)
        {
            text.Append("{\"\\u0000notJson\":");
            WriteString(description);
            text.Append('}');
        }

        void WriteKey(string key)
        {
            WriteSeparator();
            WriteString(key);
            text.Append(':');
        }

        void WriteSeparator()
        {
            var last = text[text.Length - 1];
            if (last != '{' && last != '[') text.Append(',');
        }

        void WriteString(string value)
        {
            text.Append('"');
            foreach (var c in value)
            {
                if (c < ' ' || c == '"' || c == '\\') text.Append("\\u").Append(((int)c).ToString("x4"));
                else text.Append(c);
            }
            text.Append('"');
        }

        // A struct cannot store itself, so a property such as `normalized` would recurse without end.
        bool IsEnclosingStruct(Type type) => type.IsValueType && ancestors.Exists(type.IsInstanceOfType);

        // Compilers name the backing field "<Name>...", in anonymous types and records too.
        static bool IsAutoProperty(PropertyInfo property) =>
            property.DeclaringType.GetFields(BindingFlags.NonPublic | BindingFlags.Instance)
                .Any(field => field.Name.StartsWith("<" + property.Name + ">", StringComparison.Ordinal));

        static bool IsGenericDictionary(Type type) =>
            type.GetInterfaces().Where(it => it.IsGenericType).Select(it => it.GetGenericTypeDefinition())
                .Any(it => it == typeof(IDictionary<,>) || it == typeof(IReadOnlyDictionary<,>));

        static bool IsNonFinite(object value)
        {
            var number = value as double? ?? value as float? ?? 0;
            return double.IsNaN(number) || double.IsInfinity(number);
        }

        // Returns the unquoted text of a scalar value or a dictionary key.
        static string FormatScalar(object value)
        {
            if (value is bool) return (bool)value ? "true" : "false";
            if (value is Enum) return ToCamelCase(value.ToString());
            if (value is double || value is float) return ((IFormattable)value).ToString("R", Invariant);
            if (value is string || value is Guid || value is decimal || value.GetType().IsPrimitive)
                return Convert.ToString(value, Invariant);
            throw new ArgumentException("a dictionary key must be a string, number, bool, enum or Guid, got " + value.GetType());
        }

        // "HP" becomes "hp", "XPBonus" becomes "xpBonus", and "IRON_ORE" becomes "ironOre".
        static string ToCamelCase(string name)
        {
            if (name.Contains("_") && !name.Any(char.IsLower))
            {
                var words = name.ToLowerInvariant().Split(new[] { '_' }, StringSplitOptions.RemoveEmptyEntries);
                return string.Concat(words.Select((word, index) => index == 0 ? word : char.ToUpperInvariant(word[0]) + word.Substring(1)));
            }
            var length = name.TakeWhile(char.IsUpper).Count();
            if (length > 1 && length < name.Length && char.IsLower(name[length])) length--;
            return name.Substring(0, length).ToLowerInvariant() + name.Substring(length);
        }
    }
}
